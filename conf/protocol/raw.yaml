# The engine gets the data as they are, and keeps its own settings.
kind: raw
preset: null
