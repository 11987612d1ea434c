"""Stand-ins for the devices: a moving arm, and meals rendered with their true volumes."""
