"""What a run is asked to do: the scenario's model, its files, and the processes that play it."""
