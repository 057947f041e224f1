"""Any finite MDP: the model, the Bellman backup, and the algorithms that plan with them."""
