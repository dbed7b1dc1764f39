// Command accuracy scores the automatic path, and prints Markdown tables. Run it from the repository's root.
//
//	go run ./bench/accuracy [-seeds 0,1,2] [-time 60s] [-method gauss-newton] [-tolerance 1e-6] [-steps N] [NAME|SET...]
//	go run ./bench/accuracy -scale [SIDE...]
//	go run ./bench/accuracy -verdict [NAME|SET...]
//
// A NAME is one of the paper's forward problems, of the gallery's, or of awkward.txtar. The sets are targets, with a limit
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
	"os"
	"strconv"
	"strings"
	"time"
)

func main() {
	log.SetFlags(0)
	if request := os.Getenv(trialVariable); request != "" {
		serve(request)
		return
	}
	seeds := flag.String("seeds", "0", "comma-separated seeds")
	limit := flag.Duration("time", 0, "the limit on each solve (default: a target's own, 5s for -verdict, 5m for -scale, or else 1m)")
	method := flag.String("method", "", "a method in place of the automatic choice")
	tolerance := flag.Float64("tolerance", 0, "the estimated error at which each solve stops")
	steps := flag.Int("steps", 0, "the most steps that each solve takes")
	scale := flag.Bool("scale", false, "measure time and memory against the number of coefficients")
	verdict := flag.Bool("verdict", false, "compare the estimated errors and the verdicts with the true errors")
	keep := flag.String("keep", "", "a `file` that keeps finished solves, so that the same command resumes")
	flag.Parse()
	ledger, err := openLedger(*keep)
	switch {
	case err != nil:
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

func printHeader(names ...any) {
	printRow(names...)
	fmt.Println(strings.Repeat("| --- ", len(names)) + "|")
}

func printRow(cells ...any) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func tenths(v float64) string { return fmt.Sprintf("%.1f", v) }

func short(v *float64) string {
	if v == nil {
		return "none"
	}
	return fmt.Sprintf("%.1e", *v)
}
