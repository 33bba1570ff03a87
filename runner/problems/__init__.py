"""Laws, their units and domains, and the points drawn from them or measured."""
