"""Tables: text such as CSV, whose layout is detected, and Parquet and JSON Lines."""
