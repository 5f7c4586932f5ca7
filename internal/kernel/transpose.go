package kernel

// These move neighbouring columns out of and into rows of width numbers. The slice of rows
// begins at the first of those columns. Columns that are written must not overlap.

// Split2 sets a and b to two columns.
func Split2(a, b, rows []float64, width int) {
	if len(a) == 0 {
		return
	}
	b, rows = b[:len(a):len(b)], rows[:(len(a)-1)*width+2:len(rows)]
	for i := split2Bulk(a, b, rows, width); i < len(a); i++ {
		a[i], b[i] = rows[i*width], rows[i*width+1]
	}
}

// Join2 sets two columns to a and b.
func Join2(rows, a, b []float64, width int) {
	if len(a) == 0 {
		return
	}
	b, rows = b[:len(a):len(b)], rows[:(len(a)-1)*width+2:len(rows)]
	for i := join2Bulk(rows, a, b, width); i < len(a); i++ {
		rows[i*width], rows[i*width+1] = a[i], b[i]
	}
}

// Split4 sets a, b, c and d to four columns.
func Split4(a, b, c, d, rows []float64, width int) {
	n := len(a)
	if n == 0 {
		return
	}
	b, c, d, rows = b[:n:len(b)], c[:n:len(c)], d[:n:len(d)], rows[:(n-1)*width+4:len(rows)]
	if i := split4Bulk(a, b, c, d, rows, width); i < n {
		Split2(a[i:], b[i:], rows[i*width:], width)
		Split2(c[i:], d[i:], rows[i*width+2:], width)
	}
}

// Join4 sets four columns to a, b, c and d.
func Join4(rows, a, b, c, d []float64, width int) {
	n := len(a)
	if n == 0 {
		return
	}
	b, c, d, rows = b[:n:len(b)], c[:n:len(c)], d[:n:len(d)], rows[:(n-1)*width+4:len(rows)]
	if i := join4Bulk(rows, a, b, c, d, width); i < n {
		Join2(rows[i*width:], a[i:], b[i:], width)
		Join2(rows[i*width+2:], c[i:], d[i:], width)
	}
}
