package state

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func Example() {
	type pose struct {
		At    [2]float64
		Theta float32 `kish:"heading,angle"`
		mode  int8
		Cache float64 `kish:"-"`
	}
	p := pose{[2]float64{1, 2}, 0.5, -3, 9}
	for _, field := range Of[pose]().Fields {
		fmt.Println(field.Name, Get(&p, field), field.Angle)
	}
	// Output:
	// at0 1 false
	// at1 2 false
	// heading 0.5 true
	// mode -3 false
}

func TestSetAndGetEveryKind(t *testing.T) {
	type all struct {
		A bool
		B uint8
		C int16
		D uint32
		E int64
		F int
		G float32
		H struct{ X float64 }
	}
	var v all
	for k, field := range Of[all]().Fields {
		Set(&v, field, float64(k+1))
		assert.Equal(t, float64(k+1), Get(&v, field))
	}
	assert.Equal(t, all{true, 2, 3, 4, 5, 6, 7, struct{ X float64 }{8}}, v)
	assert.Equal(t, "h_x", Of[all]().Fields[7].Name)
}

func TestSharing(t *testing.T) {
	type dated struct {
		Name string
		When time.Time
	}
	type hidden struct {
		Path [1][]int `kish:"-"`
	}
	assert.Equal(t, &Type{Plain: true}, Of[complex128]())
	assert.Equal(t, &Type{}, Of[dated]())
	assert.Equal(t, &Type{Shares: true}, Of[hidden]())
}
