package check

// accuracy is built in where a position is declared.
const accuracy = "accuracy"

// checkPosition wants the position to be the start of a row, where its readers look for it.
func (b *builder) checkPosition() {
	for k, name := range b.file.Position {
		if k >= len(b.Observed) || b.Observed[k].Name != name.Text {
			b.fail(name.Pos, "a position is the first two columns that observe weighs, so start observe with: %s ~ …; %s ~ …",
				b.file.Position[0].Text, b.file.Position[1].Text)
		}
	}
}
