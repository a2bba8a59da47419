"""From the rows of a table to the exposures that a limit is about.

A shift, a total and a mixture are each a weighted sum of intervals (`sums`). `concentrations` reads
the single rows, and `samples` takes the steps in order: averaging, totals and mixtures. `pairing`
sets several agents of one sample side by side.
"""
