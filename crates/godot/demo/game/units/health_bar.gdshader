// A bar that faces the camera.
shader_type spatial;
render_mode unshaded, shadows_disabled, fog_disabled;

uniform vec3 color : source_color;
uniform float fill = 1.0;

void vertex() {
	MODELVIEW_MATRIX = mat4(vec4(1, 0, 0, 0), vec4(0, 1, 0, 0), vec4(0, 0, 1, 0), MODELVIEW_MATRIX[3]);
}

void fragment() {
	ALBEDO = UV.x < fill ? color : vec3(0.06);
}
