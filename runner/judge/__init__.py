"""Whether a formula is the law, and the field's other measures of it."""
