package series

import (
	"math"
	"slices"
	"strings"
)

// Months, quarters and years as spreadsheets and accounts spell them.
var (
	quartersFirst = compileAll("qq yyyy", "qq-yyyy", "qq/yyyy", "qq yy", "qq-yy")
	namedMonths   = adapted(compileAll("mm-yy", "mm yy", "mm/yy", "yy-mm"), func(p *pattern) {
		p.named, p.name = true, strings.Replace(p.name, "mm", "mmm", 1)
	})
	fiscalYears = adapted(compileAll("yyyy-", "yyyy/"), func(p *pattern) { p.fiscal, p.name = true, p.name+"yy" })
)

func adapted(patterns []*pattern, change func(*pattern)) []*pattern {
	for _, p := range patterns {
		change(p)
	}
	return patterns
}

// findPeriods returns the one of those that a column fits, or nil. Jan-22 could also be a day, and
// 2001-02 a month, so the cells must show which, or else the column's name.
func findPeriods(name string, sample []string) *pattern {
	distinct := slices.Compact(slices.DeleteFunc(slices.Clone(sample), func(cell string) bool { return cell == "" }))
	for _, p := range slices.Concat(quartersFirst, namedMonths, fiscalYears) {
		switch {
		case !p.fitsMost(distinct):
		case p.named && len(distinct[0])-len(monthName.FindString(distinct[0])) != len("-22"):
		case p.named && len(distinct) == 1 && !strings.Contains(name, "month"):
		case p.named && len(distinct) > 1 && !p.areClose(distinct[0], distinct[1]):
		case p.fiscal && len(distinct) == 1 && !strings.Contains(name, "year"):
		default:
			return p
		}
	}
	return nil
}

// areClose tells whether two times are under a year apart.
func (p *pattern) areClose(a, b string) bool {
	from, _, _ := p.parse(a)
	to, _, _ := p.parse(b)
	return math.Abs(to.minus(from)) < year-month/2
}
