package levenberg

import (
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// passWork counts the floating-point operations that take a term's points through the layers.
func passWork(net *network.Net, t system.Term, points int) float64 {
	return float64(points) * float64(net.FactorSize(t.Residual)) * float64(net.Width)
}

// GradientWork counts those of one gradient of the loss on a batch, which is three passes.
func GradientWork(net *network.Net, sys *system.System, batch int) (work float64) {
	for _, t := range sys.Terms {
		work += 3 * passWork(net, t, drawn(sys, t.Site, batch))
	}
	return work
}
