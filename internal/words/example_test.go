package words_test

import (
	"fmt"

	"github.com/kish-smc/kish/internal/words"
)

func Example() {
	fmt.Println(words.Plural(12000, "row"), words.Short(2.0/3), words.Nearest("sigam", []string{"mu", "sigma"}))
	// Output: 12,000 rows 0.6667 sigma
}
