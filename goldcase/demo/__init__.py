"""An invented shop: its tickets, training corpus, policy and agents. No one in it is real."""
