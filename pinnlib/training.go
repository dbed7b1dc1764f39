package pinnlib

// Network describes the model. Whatever is left at zero is chosen automatically.
type Network struct {
	// Depth is the number of hidden layers, which all towers share.
	Depth int `json:"depth,omitempty" toml:"depth,omitzero"`
	// Width is the number of units in each.
	Width int `json:"width,omitempty" toml:"width,omitzero"`
	// Embeddings are chosen automatically if nil. Empty but not nil, they give the plain network. One
	// embedding gives a Fourier feature network, multi-scale if it has several sigmas. Several give the
	// spatio-temporal network, which multiplies their towers.
	Embeddings []Embedding `json:"embeddings,omitzero" toml:"embeddings"`
	// Activation is "tanh", the default, or "sin".
	Activation string `json:"activation,omitempty" toml:"activation,omitempty"`
	// BiasStd is the standard deviation of the first biases.
	BiasStd float64 `json:"bias_std,omitempty" toml:"bias_std,omitzero"`
	// Parameterization is "glorot", the default, or "ntk": weights from N(0, 1), and each layer's product
	// divided by the root of its number of inputs.
	Parameterization string `json:"parameterization,omitempty" toml:"parameterization,omitempty"`
	// Normalize gives the outputs the mean and deviation that the fields are expected to have. It is always
	// done under Gauss-Newton, and with automatic embeddings.
	Normalize bool `json:"normalize,omitempty" toml:"normalize,omitempty"`

	// Features asks for a linear head with no hidden layer, over the products of these features.
	// Empty but not nil, it leaves them to be chosen; in a file that is depth = 0.
	Features []Band `json:"features,omitzero" toml:"features"`
	// Windows is the number of equal steps in t that a linear head with given Features takes.
	Windows int `json:"windows,omitempty" toml:"windows,omitzero"`
}

// Embedding maps some axes to cos 2πBx and sin 2πBx, with each axis centred and scaled to length 1.
type Embedding struct {
	// Axes defaults to all of them.
	Axes []string `json:"axes,omitempty" toml:"axes"`
	// Sigmas gives one tower each, with Width/2 frequencies from N(0, σ²), in cycles per length of the axis.
	Sigmas []float64 `json:"sigmas,omitempty" toml:"sigmas"`
	// Frequencies, in place of Sigmas, gives the one tower's B: a row a frequency, and a column an axis.
	Frequencies [][]float64 `json:"frequencies,omitempty" toml:"frequencies"`
	// Coordinates adds the non-periodic axes themselves to the features.
	Coordinates bool `json:"coordinates,omitempty" toml:"coordinates,omitempty"`
}

// Band is some features of one axis for a linear head. On a periodic axis they are the harmonics within
// Degree of Frequency. On any other they are the cosine and sine of Frequency times the Chebyshev polynomials
// up to Degree. Frequency is in cycles per length of the axis.
type Band struct {
	Axis      string  `json:"axis" toml:"axis"`
	Frequency float64 `json:"frequency,omitempty" toml:"frequency,omitzero"`
	Degree    int     `json:"degree" toml:"degree"`
}

// The methods of training.
const (
	Adam            = "adam"
	GaussNewton     = "gauss-newton"
	LeastSquares    = "least-squares"    // one solve for a linear head, if the equations are linear
	GradientDescent = "gradient-descent" // plain steps, whose dynamics the NTK predicts
	Auto            = "auto"             // chooses how to train the given network
)

// Training describes the optimisation. Whatever is left at zero is chosen automatically.
type Training struct {
	// Method defaults to Adam if a setting is given that only Adam has, and else to the automatic path.
	Method string `json:"method,omitempty" toml:"method,omitempty"`
	// Steps defaults to 40,000 for Adam. The other methods stop once they have converged.
	Steps int `json:"steps,omitempty" toml:"steps,omitzero"`
	// Batch is the number of points that a term gets each step; 128 for Adam.
	Batch int `json:"batch,omitempty" toml:"batch,omitzero"`
	// Weights multiplies the named terms of the loss; the others have weight 1.
	Weights map[string]float64 `json:"weights,omitempty" toml:"weights"`
	// Tolerance is the estimated error at which the automatic path stops, and up to which any result has converged.
	// Without one the verdict takes 1e-5, and the automatic path goes on while digits are cheap. It is not part of a run's key.
	Tolerance float64 `json:"tolerance,omitempty" toml:"tolerance,omitzero"`

	// NTKWeights sets Adam's weights from the traces of the NTK every 100 steps; in a file, weights = "ntk".
	NTKWeights bool `json:"ntk_weights,omitempty" toml:"-"`
	// LearningRate starts at 1e-3 by default, and is multiplied by Decay (0.9) over every DecaySteps (1000).
	LearningRate float64 `json:"learning_rate,omitempty" toml:"learning_rate,omitzero"`
	Decay        float64 `json:"decay,omitempty" toml:"decay,omitzero"`
	DecaySteps   int     `json:"decay_steps,omitempty" toml:"decay_steps,omitzero"`
	// Precision is "float32", Adam's default, or "float64", which the other methods always use.
	Precision string `json:"precision,omitempty" toml:"precision,omitempty"`
	// Sampling is "random", the default, or "grid" for Adam on a spatio-temporal network: each embedding
	// draws Batch coordinates, and the loss takes all their combinations. With "residual", Adam draws half
	// of the points over the domain where the residual is large.
	Sampling string `json:"sampling,omitempty" toml:"sampling,omitempty"`
	// Causal, unless zero, makes Adam weigh the equations at time t by exp(−Causal × their loss up to t).
	Causal float64 `json:"causal,omitempty" toml:"causal,omitzero"`
}
