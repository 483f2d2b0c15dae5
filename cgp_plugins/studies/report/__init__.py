"""The report on a study: its tables, its plots, and the page that holds them."""
