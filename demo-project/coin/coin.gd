class_name Coin
extends Area2D
## Counts itself when the player touches it, then floats away.

@onready var _animation: AnimationPlayer = $AnimationPlayer


func _on_body_entered(_body: Node2D) -> void:
	set_deferred("monitoring", false)
	GameState.collect_coin()
	_animation.play("collect")
	await _animation.animation_finished
	queue_free()
