class_name Player
extends CharacterBody2D
## The fox: runs, jumps, and goes back to the start when hurt.

@export var run_speed: float = 320.0
@export var acceleration: float = 2800.0
@export var jump_speed: float = 780.0

@onready var _start: Vector2 = position
@onready var _sprite: Sprite2D = $Sprite
@onready var _animation: AnimationPlayer = $AnimationPlayer
@onready var _grace_timer: Timer = $GraceTimer


func _physics_process(delta: float) -> void:
	var direction: float = Input.get_axis("move_left", "move_right")
	velocity.x = move_toward(velocity.x, direction * run_speed, acceleration * delta)
	velocity += get_gravity() * delta
	if is_on_floor() and Input.is_action_just_pressed("jump"):
		velocity.y = -jump_speed
	move_and_slide()

	if direction != 0.0:
		_sprite.flip_h = direction < 0.0
	if is_on_floor() and direction != 0.0:
		_animation.play("run")
	else:
		_animation.play("idle")


func bounce() -> void:
	velocity.y = -0.7 * jump_speed


func hurt() -> void:
	if not _grace_timer.is_stopped():
		return
	_grace_timer.start()
	_sprite.modulate.a = 0.5
	position = _start
	velocity = Vector2.ZERO
	GameState.lose_life()


func _on_grace_timer_timeout() -> void:
	_sprite.modulate.a = 1.0
