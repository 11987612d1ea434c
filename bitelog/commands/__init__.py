"""What each command does. `bitelog.cli` imports one only when it runs, so help is quick."""
