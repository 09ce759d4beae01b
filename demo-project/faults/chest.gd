extends Area2D
## A chest that ends the level. Deliberately broken: see README.md in this folder.

@onready var _prize: Sprite2D = $Prize
@onready var _animation: AnimationPlayer = $AnimationPlayer
@onready var _exit_timer: Timer = $ExitTimer


func _on_player_entered(_body: Node2D) -> void:
	_prize.texture = load("res://art/Heart.svg")
	_animation.play("opening")
	_exit_timer.start()


func _on_exit_timer_timeout() -> void:
	get_tree().change_scene("res://level/level.tscn")
