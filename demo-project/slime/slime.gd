class_name Slime
extends Area2D
## Patrols around where it was placed. Hurts the player, unless landed on.

## How far it walks to each side, in pixels.
@export var reach: float = 64.0
@export var speed: float = 70.0

var _direction: float = 1.0

@onready var _home_x: float = position.x
@onready var _sprite: Sprite2D = $Sprite


func _physics_process(delta: float) -> void:
	var turning_x: float = _home_x + _direction * reach
	position.x = move_toward(position.x, turning_x, speed * delta)
	if is_equal_approx(position.x, turning_x):
		_direction = -_direction
		_sprite.flip_h = _direction < 0.0


func _on_body_entered(body: Node2D) -> void:
	var player: Player = body as Player
	if player == null:
		return
	if player.velocity.y > 0.0 and player.global_position.y < global_position.y:
		player.bounce()
		_squash()
	else:
		player.hurt()


func _squash() -> void:
	set_physics_process(false)
	set_deferred("monitoring", false)
	var tween: Tween = create_tween()
	tween.tween_property(self, "scale", Vector2(1.5, 0.1), 0.15)
	tween.tween_callback(queue_free)
