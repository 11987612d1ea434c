"""Food tables as publishers and spreadsheets write them, read into one form."""
