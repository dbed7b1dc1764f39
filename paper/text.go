package paper

// Text returns the problem file of one of [Names].
func Text(name string) (string, error) {
	text, err := problemFiles.ReadFile("problems/" + name + ".toml")
	return string(text), err
}
