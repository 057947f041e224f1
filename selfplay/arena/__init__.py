"""Where players meet: training, the league, evaluation and tournaments."""
