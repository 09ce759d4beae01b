extends Node2D
## Starts a round that is won by collecting every coin in the level.


func _ready() -> void:
	GameState.start_round(get_tree().get_node_count_in_group("coins"))
