package network

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// Weights are the parameters in a graph: a matrix and a row of biases for each layer, and then the raw
// unknowns if there are any.
type Weights []*graph.Node

// Unpack splits a parameter vector.
func (n *Net) Unpack(params *graph.Node) (w Weights) {
	at := 0
	for _, l := range n.Layers() {
		w = append(w, graph.Reshape(span(params, at, l.In*l.Out), l.In, l.Out), graph.Reshape(span(params, at+l.In*l.Out, l.Out), 1, l.Out))
		at += l.Size()
	}
	if n.Unknowns > 0 {
		w = append(w, span(params, at, n.Unknowns))
	}
	return w
}

// Pack is the inverse of Unpack.
func (w Weights) Pack() *graph.Node {
	parts := make([]node, len(w))
	for i, part := range w {
		parts[i] = graph.Reshape(part, -1)
	}
	return graph.Concatenate(parts, 0)
}

// query asks for jets at a set of points.
type query struct {
	// coordinates holds one column of unit coordinates an axis. The axes of a group have equally many rows.
	// A group with one row shares it among all points.
	coordinates []node
	// grid takes every combination of the groups' rows, the last group fastest, and not row by row.
	grid bool
	// picks, for some groups, is a matrix of zeros and ones that takes the group's rows to the points.
	picks     map[int]node
	jets      []expr.Jet
	laplacian laplacian
}

// pass is one run of the network over some queries.
type pass struct {
	*Net
	weights Weights
	// taps, if not nil, receives each layer's inputs and pre-activations.
	taps [][]tap
}

// tap is one use of a layer: z = in·W, to which the bias is added if biased. Each holds blocks of one row a point.
type tap struct {
	in, z  node
	biased bool
}

// stream is the rows of one query in one tower.
type stream struct {
	group, tower int
	coordinates  []node
	orders       []expr.Order
	laplacian    laplacian // along the group's own axes
	hidden       jet
}

// fewRows is how many rows are cheaper to carry with needless derivatives than in products of their own.
const fewRows = 4

// run answers each query with one vector a jet, in the user's units.
func (p *pass) run(queries []query) []map[expr.Jet]node {
	towers := make([][][]*stream, len(queries)) // by query, group and tower
	var streams []*stream
	for q, query := range queries {
		towers[q] = make([][]*stream, len(p.Groups))
		for g, group := range p.Groups {
			var wanted []expr.Order
			for _, jet := range query.jets {
				wanted = append(wanted, local(group, query.laplacian.needs(jet.Order)))
			}
			for t := range group.Towers {
				s := &stream{group: g, tower: t, orders: closure(wanted), laplacian: laplacian{local(group, query.laplacian.lead), local(group, query.laplacian.weights)}}
				for _, a := range group.Axes {
					s.coordinates = append(s.coordinates, query.coordinates[a])
				}
				towers[q][g], streams = append(towers[q][g], s), append(streams, s)
			}
		}
	}
	for _, stack := range p.stacks(streams) {
		p.hidden(stack)
	}
	answers := make([]map[expr.Jet]node, len(queries))
	for q, query := range queries {
		answers[q] = p.answer(query, towers[q])
	}
	return answers
}

// local keeps the entries of the group's own axes, in the group's order.
func local[T ~[expr.MaxAxes]E, E any](g Group, byAxis T) (own T) {
	for i, a := range g.Axes {
		own[i] = byAxis[a]
	}
	return own
}

// stacks gathers the streams that can share their matrix products, as all towers share their weights.
func (p *pass) stacks(streams []*stream) (stacks [][]*stream) {
	slices.SortStableFunc(streams, func(a, b *stream) int { return len(b.orders) - len(a.orders) })
	for _, s := range streams {
		i := slices.IndexFunc(stacks, func(stack []*stream) bool {
			covers := !slices.ContainsFunc(s.orders, func(o expr.Order) bool { return !slices.Contains(stack[0].orders, o) })
			return covers && s.laplacian == stack[0].laplacian && (len(s.orders) == len(stack[0].orders) || p.taps == nil && rowsOf(s.coordinates[0]) <= fewRows)
		})
		if i < 0 {
			i, stacks = len(stacks), append(stacks, nil)
		}
		stacks[i] = append(stacks[i], s)
	}
	return stacks
}

// hidden takes a stack of streams through the hidden layers.
func (p *pass) hidden(stack []*stream) {
	orders := stack[0].orders
	h := p.embed(stack, orders)
	for layer := range p.Depth {
		for _, order := range orders {
			h[order] = p.dense(layer, h[order], order.Total() == 0)
		}
		h = p.activate(h, orders, stack[0].laplacian)
		for _, order := range orders {
			h[order] = lower(h[order])
		}
	}
	at := 0
	for _, s := range stack {
		rows := rowsOf(s.coordinates[0])
		s.hidden = jet{}
		for _, order := range s.orders {
			s.hidden[order] = span(h[order], at, rows)
		}
		at += rows
	}
}

// gain is the factor on a layer's product.
func (n *Net) gain(layer int) float64 {
	if n.NTK {
		return 1 / math.Sqrt(float64(n.Layers()[layer].In))
	}
	return 1
}

// dense applies a layer's weights, and lifts the result.
func (p *pass) dense(layer int, in node, biased bool) node {
	in = times(in, p.gain(layer))
	z := product(in, 1, p.weights[2*layer], 0)
	if p.taps != nil {
		p.taps[layer] = append(p.taps[layer], tap{in, z, biased})
	}
	if !biased {
		return lift(z)
	}
	// Ones that XLA cannot see through stand on both sides of the lift, or it would move the lift away.
	bias := p.weights[2*layer+1]
	ones := graph.StopGradient(graph.AddScalar(graph.Sub(bias, bias), 1))
	return graph.Mul(lift(graph.Mul(graph.Add(z, bias), ones)), lift(ones))
}

// answer merges the towers of a query. Groups have no axis in common, so the derivative of a
// product of towers is the product of their derivatives.
func (p *pass) answer(q query, towers [][]*stream) map[expr.Jet]node {
	outputs, answer := map[expr.Order]node{}, map[expr.Jet]node{}
	for _, jet := range q.jets {
		if q.laplacian.needs(jet.Order) != jet.Order {
			continue // The Laplacian's lead holds it, and the answer leaves it out.
		}
		if outputs[jet.Order] == nil {
			combinations := [][]node{nil}
			for g, group := range p.Groups {
				var longer [][]node
				for _, factors := range combinations {
					for _, s := range towers[g] {
						factor := s.hidden[local(group, jet.Order)]
						if q.picks[g] != nil {
							factor = product(q.picks[g], 1, factor, 0)
						}
						longer = append(longer, append(slices.Clone(factors), factor))
					}
				}
				combinations = longer
			}
			outputs[jet.Order] = p.output(combinations, q.grid, jet.Order.Total() == 0)
		}
		scale := p.Scale[jet.Field]
		for a, axis := range p.Axes {
			scale /= math.Pow(axis.Length(), float64(jet.Order[a]))
		}
		value := times(graph.Reshape(graph.SliceAxis(outputs[jet.Order], 1, graph.AxisElem(jet.Field)), -1), scale)
		if jet.Order.Total() == 0 && p.Offset[jet.Field] != 0 {
			value = graph.AddScalar(value, p.Offset[jet.Field])
		}
		answer[jet] = value
	}
	return answer
}

// output applies the last layer to the products of towers, and gives [points, fields].
func (p *pass) output(combinations [][]node, grid, biased bool) (sum node) {
	merged := make([]node, len(combinations))
	for c, factors := range combinations {
		w := times(span(p.weights[2*p.Depth], c*p.Width, p.Width), p.gain(p.Depth))
		if grid {
			sum = plus(sum, p.onGrid(factors, w))
			continue
		}
		merged[c] = factors[0]
		for _, factor := range factors[1:] {
			merged[c] = graph.Mul(merged[c], factor)
		}
		sum = plus(sum, product(merged[c], 1, w, 0))
	}
	if p.taps != nil {
		return lower(p.dense(p.Depth, graph.Concatenate(merged, 1), biased))
	}
	if biased {
		sum = graph.Add(sum, p.weights[2*p.Depth+1])
	}
	return sum
}

// onGrid folds the weights into the last factor, so that one matrix product gives every combination of rows.
func (p *pass) onGrid(factors []node, w node) node {
	outer := func(a, b node) node {
		return graph.Reshape(graph.Mul(graph.InsertAxes(a, 1), graph.InsertAxes(b, 0)), -1, p.Width)
	}
	if len(factors) < 2 {
		panic(fmt.Errorf("network: a grid needs two groups or more"))
	}
	left := factors[0]
	for _, factor := range factors[1 : len(factors)-1] {
		left = outer(left, factor)
	}
	right := outer(factors[len(factors)-1], graph.Transpose(w, 0, 1))
	return graph.Reshape(product(left, 1, right, 1), -1, len(p.Scale))
}
