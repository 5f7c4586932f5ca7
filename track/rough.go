package track

import "math"

// roughLogLikelihood is that of an interacting multiple model filter (Blom and Bar-Shalom 1988), which
// keeps one belief for each mode. It is smooth in the parameters and costs about what three particles
// do, which suits a search. It starts afresh after three wild fixes in a row, as after a jump.
func (m *Model) roughLogLikelihood(fixes []Fix) (total float64) {
	var beliefs, next [modes]belief
	var chances [modes]float64
	var r row
	lost, lastDT := 3, -1.0
	for i := range fixes {
		f := &fixes[i]
		if dt := f.Time - fixes[max(i-1, 0)].Time; dt != lastDT || f.Accuracy != r.Accuracy {
			r, lastDT = m.row(*f, dt, false), dt
		}
		if r.Fix = *f; lost == 3 {
			start := belief{x: f.X, y: f.Y, spread: diagonal(r.variance, m.VelSD*m.VelSD)}
			if beliefs, chances, lost = [modes]belief{start, start, start}, r.share, 0; i > 0 {
				total += math.Log(1e-9 * r.wildDensity(0, 0))
			}
			continue
		}
		var weights [modes]float64
		var sum, wilds float64
		for to := range next {
			var from [modes]float64
			for k := range from {
				from[k] = chances[k]*r.chance(k, to) + 1e-150
			}
			// Going on standing is kept apart from stopping. Blended, it would lose the narrow
			// prediction that alone shows the noise of fixes that are far apart.
			first, still := standing, beliefs[standing]
			var stays, wild float64
			if to == standing {
				stays, wild = r.absorb(&still, to, from[standing])
				first, wilds = cruising, wilds+wild
			}
			b := &next[to]
			weights[to], wild = r.absorb(b, to, b.blend(beliefs[first:], from[first:]))
			if stays > 0 {
				weights[to] = b.blend([]belief{*b, still}, []float64{weights[to], stays})
			}
			sum, wilds = sum+weights[to], wilds+wild
		}
		for k := range chances {
			chances[k] = weights[k] / sum
		}
		if lost++; wilds < sum/2 {
			lost = 0
		}
		beliefs, total = next, total+math.Log(sum)
	}
	return total
}

// absorb moves a belief of some weight to the row's fix. It returns the new weight, and the part
// of that in which the fix is wild.
func (r *row) absorb(b *belief, mode int, prior float64) (weight, wild float64) {
	miss, variance := b.miss(&r.moves[mode], &r.Fix)
	good := (1 - r.model.Wild) * density(miss, variance+r.variance)
	wild = max(r.model.Wild, 1e-100) * r.wildDensity(miss, variance)
	b.predict(&r.moves[mode])
	if wild < 1e-3*good {
		b.update(&r.Fix, r.variance)
	} else if good > 1e-6*wild {
		both := [2]belief{*b, *b}
		both[0].update(&r.Fix, r.variance)
		b.blend(both[:], []float64{good, wild})
	}
	return prior * (good + wild), prior * wild
}

// blend sets b to the moments of a mixture, averaged over the two axes, and returns the total weight.
func (b *belief) blend(parts []belief, weights []float64) (total float64) {
	for _, w := range weights {
		total += w
	}
	*b = belief{}
	scale := 1 / total
	for k := range parts {
		p, w := &parts[k], weights[k]*scale
		b.x, b.y, b.vx, b.vy = b.x+w*p.x, b.y+w*p.y, b.vx+w*p.vx, b.vy+w*p.vy
	}
	for k := range parts {
		p, w := &parts[k], weights[k]*scale
		dx, dy, du, dv := p.x-b.x, p.y-b.y, p.vx-b.vx, p.vy-b.vy
		b.xx, b.xv, b.vv = b.xx+w*(p.xx+(dx*dx+dy*dy)/2), b.xv+w*(p.xv+(dx*du+dy*dv)/2), b.vv+w*(p.vv+(du*du+dv*dv)/2)
	}
	b.det = max(0, b.xx*b.vv-b.xv*b.xv)
	return total
}
