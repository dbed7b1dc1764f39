// Package modelparts lets pinnlib's own packages reach into a model without widening the public API.
package modelparts

import (
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Parts is what a model is made of.
type Parts struct {
	Engine *engine.Engine
	System *system.System
	// Solution is a network.Fit or a patch.Model.
	Solution system.Solution
	// Parse reads an expression, or gives the residual of an equation by its name.
	Parse   func(text string) (*expr.Expr, error)
	Descent Descent
}

// Descent is how Adam or gradient descent would train a model.
type Descent struct {
	Used     bool      // the problem asks for one of the two
	Balanced bool      // NTK weights take the place of Weights
	Weights  []float64 // of each term
	Rate     func(step int) float64
}

// Of returns the parts of a *pinnlib.Model. Package pinnlib sets it.
var Of func(model any) Parts
