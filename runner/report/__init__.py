"""Tables, figures and the page, all from one tidy table of runs."""
