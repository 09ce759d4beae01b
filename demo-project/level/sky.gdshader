// A dusk gradient with twinkling stars.
shader_type canvas_item;

uniform vec3 zenith_color : source_color = vec3(0.09, 0.09, 0.25);
uniform vec3 horizon_color : source_color = vec3(1.0, 0.6, 0.5);
uniform float star_density : hint_range(0.0, 1.0) = 0.2;

const vec2 STAR_CELLS = vec2(48.0, 27.0);

float scatter(vec2 cell) {
	return fract(sin(dot(cell, vec2(41.3, 17.7))) * 9137.13);
}

void fragment() {
	vec3 sky = mix(zenith_color, horizon_color, pow(min(UV.y * 1.3, 1.0), 2.2));

	vec2 cell = floor(UV * STAR_CELLS);
	vec2 center = 0.2 + 0.6 * vec2(scatter(cell + 0.3), scatter(cell + 0.7));
	float star = 1.0 - smoothstep(0.02, 0.08, distance(fract(UV * STAR_CELLS), center));
	float twinkle = 0.6 + 0.4 * sin(TIME * 2.0 + center.x * 40.0);
	float height_fade = 1.0 - smoothstep(0.2, 0.6, UV.y);

	COLOR = vec4(sky + star * twinkle * height_fade * step(scatter(cell), star_density), 1.0);
}
