# Random events in the whole range of the problem.
points: 100         # training points
test_points: 500    # fresh points, and as many again for extrapolation
energy: null        # E as [low, high] or one fixed value; null is the problem's range
window: null        # theta as [low, high], always in degrees; null is the problem's range
angle_unit: null    # rad or deg: the unit in which theta is an input; null is the problem's
uniform_in: theta   # theta or cos
spacing: random     # random, or even where only one variable varies
ranges: {}          # any other variable: +sampling.ranges.v=[1,2]
