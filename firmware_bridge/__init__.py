"""The place for Bluetooth wristband drivers. It holds none: motion comes from files."""
