"""The file formats of wristband makers, written from their documentation."""
