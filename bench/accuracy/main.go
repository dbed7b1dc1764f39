// Command accuracy scores the automatic path, and prints Markdown tables. Run it from the repository's root.
//
//	go run ./bench/accuracy [-seeds 0,1,2] [-time 60s] [-method gauss-newton] [-tolerance 1e-6] [-steps N] [NAME|SET...]
//	go run ./bench/accuracy -scale [SIDE...]
//	go run ./bench/accuracy -verdict [NAME|SET...]
//	go run ./bench/accuracy -gallery [-time 2m] [-reuse] [NAME...]
//	go run ./bench/accuracy -peers [-time 40s] [-adam 15s] [-rivals ours,peer,adam] [NAME...]
//	go run ./bench/accuracy -page
//
// The last three write docs/gallery.md, which describes them.
//
// Otherwise a NAME is one of the paper's forward problems, of the gallery's, or of awkward.txtar. The sets are targets, with a limit
// and a goal for each problem; ten and sixteen, of docs/solvers.md; pinnacle; awkward; and networks, for -verdict.
//
// Each solve has a process of its own. With -keep FILE, finished ones are kept there and not run again.
// The solver never sees an exact solution: it is removed from the problem, and scores the model afterwards.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"strconv"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	if served() {
		return
	}
	seeds := flag.String("seeds", "0", "comma-separated seeds")
	limit := flag.Duration("time", 0, "the limit on each solve (default: a target's own, 5s for -verdict, 5m for -scale, 2m for -gallery, 40s for -peers, or else 1m)")
	method := flag.String("method", "", "a method in place of the automatic choice")
	tolerance := flag.Float64("tolerance", 0, "the estimated error at which each solve stops")
	steps := flag.Int("steps", 0, "the most steps that each solve takes")
	scale := flag.Bool("scale", false, "measure time and memory against the number of coefficients")
	verdict := flag.Bool("verdict", false, "compare the estimated errors and the verdicts with the true errors")
	keep := flag.String("keep", "", "a `file` that keeps finished solves, so that the same command resumes")
	gallery := flag.Bool("gallery", false, "solve the named cases of docs/gallery.md, or else those that have no result")
	reuse := flag.Bool("reuse", false, "with -gallery, take up the runs in runs/gallery: to score them again, or to go on with more -time")
	peers := flag.Bool("peers", false, "race the named cases against bench/peers, or else those that have no result")
	rivals := flag.String("rivals", byUs+","+byPeer+","+byAdam, "with -peers, who runs; the others keep their results")
	adam := flag.Duration("adam", 15*time.Second, "with -peers, the time of the network under Adam")
	python := flag.String("python", ".tools/peers/bin/python", "the `program` that runs the peers")
	page := flag.Bool("page", false, "only write docs/gallery.md from the kept results")
	flag.Parse()
	ledger, err := openLedger(*keep)
	switch {
	case err != nil:
	case *gallery || *peers || *page:
		if err = writePage(); err == nil && *gallery { // A page that cannot be written is found before any solve.
			err = solveGallery(flag.Args(), *limit, *reuse)
		}
		if err == nil && *peers {
			err = race{*python, "xla:cpu", cmp.Or(*limit, 40*time.Second), *adam, strings.Split(*rivals, ",")}.all(flag.Args())
		}
	case *scale:
		err = printScaling(ledger, flag.Args(), cmp.Or(*limit, 5*time.Minute))
	case *verdict:
		err = printVerdicts(ledger, flag.Args(), cmp.Or(*limit, 5*time.Second))
	default:
		template := trial{Method: *method, Time: *limit, Tolerance: *tolerance, Steps: *steps}
		err = printAccuracy(ledger, flag.Args(), *seeds, template)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// printAccuracy gives a row to each thing that is scored.
func printAccuracy(ledger *ledger, names []string, seeds string, template trial) error {
	if len(names) == 0 {
		names = []string{"ten", "sixteen"}
	}
	printHeader("problem", "seed", "of", "error", "estimate", "reference's error", "goal",
		"seconds", "CPU seconds", "MB", "coefficients", "verdict")
	for _, target := range expand(names) {
		for seed := range strings.SplitSeq(seeds, ",") {
			t, err := template, error(nil)
			if t.Seed, err = strconv.ParseUint(seed, 10, 64); err != nil {
				return err
			}
			t.Name, t.Time = target.name, cmp.Or(t.Time, target.limit, time.Minute)
			o, err := ledger.run(t)
			if err != nil {
				return err
			}
			for _, s := range o.Scores {
				printRow(t.Name, t.Seed, s.Of, short(s.Error), short(s.Estimate), short(s.OwnError), target.judge(s, o.Seconds),
					tenths(o.Seconds), tenths(o.CPUSeconds), int(o.Megabytes), o.Coefficients, o.summary())
			}
		}
	}
	return nil
}

func printHeader(names ...any) { fmt.Print(header(names...)) }

func printRow(cells ...any) { fmt.Print(row(cells...)) }

func tenths(v float64) string { return fmt.Sprintf("%.1f", v) }

func short(v *float64) string {
	if v == nil {
		return "none"
	}
	return fmt.Sprintf("%.1e", *v)
}
