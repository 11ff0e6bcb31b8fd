"""Files and DataFrames to checked tables. One module a format; knows no database."""
