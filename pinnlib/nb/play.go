package nb

import (
	"encoding/base64"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

// Play displays an animation under the cell, such as that of viz.Plot{}.Animation(result.Model).
func Play(animation viz.Animation) {
	data := base64.StdEncoding.EncodeToString(Must(animation.GIF()))
	gonbui.DisplayHTML(`<img alt="animation" src="data:image/gif;base64,` + data + `">`)
}
