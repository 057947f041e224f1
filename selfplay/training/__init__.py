"""The one training driver: its plan, its rounds, its matchmaking and its checkpoints."""
