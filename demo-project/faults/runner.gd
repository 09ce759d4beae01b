extends CharacterBody2D
## A second playable character. Deliberately broken: see README.md in this folder.

@export var run_speed: float = 320.0


func _physic_process(_delta: float) -> void:
	velocity.x = Input.get_axis("move_left", "move_rihgt") * run_speed
	move_and_slide()
	$Sprite.flip_h = velocity.x < 0.0
