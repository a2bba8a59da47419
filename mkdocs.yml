site_name: nondetect
site_description: Exposure and environmental data with non-detects
use_directory_urls: false # The site then opens from a folder too.
theme:
  name: readthedocs
  highlightjs: false # It would be fetched from another host.
extra_css: [site.css]
hooks: [tools/site_hook.py]
strict: true
validation:
  omitted_files: warn
  anchors: warn
nav:
  - Start here: index.md
  - Install: install.md
  - Walks:
      - A hygienist: walks/hygienist.md
      - A water analyst: walks/water.md
      - A replication from R: walks/replication.md
  - Your data:
      - input.md
      - layouts.md
      - shifts.md
      - groups.md
  - Analyses:
      - Fit a distribution: fit.md
      - Decide against a limit: decide.md
      - Priors and judgements: decide-priors.md
      - Compare groups: contrast.md
      - Find a trend: trend.md
      - What drives the results: model.md
      - One chemical from another: regress.md
      - A job-exposure matrix: impute.md
      - Group jobs for rating: cluster.md
      - Run a published model: replicate.md
  - Working with results:
      - browser.md
      - r.md
      - Coming from other programs: peers.md
      - reports.md
  - Look up:
      - glossary.md
      - reference.md
      - Limits: limits.md
  - Methods:
      - The five sources: methods.md
      - Reading: methods/reading.md
      - fit: methods/fit.md
      - decide: methods/decide.md
      - Shifts and mixtures: methods/shifts.md
      - trend and contrast: methods/ranks.md
      - model: methods/model.md
      - regress: methods/regress.md
      - impute: methods/impute.md
      - cluster: methods/cluster.md
      - replicate: methods/replicate.md
      - methods/formats.md
      - methods/limits.md
      - accuracy.md
      - speed.md
      - architecture.md
