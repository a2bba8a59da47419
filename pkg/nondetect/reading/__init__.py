"""From files, tables and lists to measurements. Only this package knows flags and "<".

sources, delimited and workbooks open a source; tidying and reshaping make it a table. A layout, or
else evidence, gives each column its role. cells, flags, limits and columns turn them into
intervals, and measuring divides those into groups. What words mean is data: see the TOML
files here and in layouts/.
"""

from nondetect.reading.exposure_limits import exposure_limits
from nondetect.reading.measuring import analytes_in, measure, read_measurements
from nondetect.reading.options import Data, ReadOptions
from nondetect.reading.sources import Source
from nondetect.reading.table import Table
from nondetect.reading.tidying import chosen_part, open_table, read_table

__all__ = [
    "Data",
    "ReadOptions",
    "Source",
    "Table",
    "analytes_in",
    "chosen_part",
    "exposure_limits",
    "measure",
    "open_table",
    "read_measurements",
    "read_table",
]
