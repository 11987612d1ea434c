"""The SQL behind `diary.store.Diary`. Each function runs inside its caller's transaction."""
