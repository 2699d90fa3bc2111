package solvers

func judge(result *Result, fits []*fit) error {
	f := fits[0]
	i := 0
	for _, s := range f.sources {
		for _, r := range s.relations {
			result.Terms = append(result.Terms, Term{r.name, s.kind, r.text, s.place, r.scale * sqrt(f.best.meanSquares[i]), r.scale, r.weight})
			i++
		}
	}
	return nil
}

func (f *fit) estimateUnknowns(result *Result) {
	result.Unknowns = map[string]Estimate{}
	for _, name := range result.Model.Unknowns {
		value, _ := result.Model.Unknown(name)
		result.Unknowns[name] = Estimate{Value: value}
	}
}
