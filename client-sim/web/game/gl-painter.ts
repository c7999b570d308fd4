import { fitCanvas } from "../shared/dom";
import { imageFiles, imageScales, palette } from "./art";
import { type Batch, type Painter, floatsPerSprite } from "./batch";

// Sprites are read from a texture by vertex number. Instancing would be shorter, but is slow in a software renderer.
const spritesPerRow = 256;

const vertexShader = `#version 300 es
uniform highp sampler2D sprites;
uniform vec2 screen;
uniform float size;
uniform float scales[${imageScales.length}];
uniform vec3 palette[${palette.length}];
out vec2 place;
flat out vec3 tint;

float field(int at) {
  int sprite = gl_VertexID / 6;
  return texelFetch(sprites, ivec2(sprite % ${spritesPerRow} * ${floatsPerSprite} + at, sprite / ${spritesPerRow}), 0).r;
}

void main() {
  int number = gl_VertexID % 6;
  number -= number / 3 * 2;
  vec2 corner = vec2(number & 1, number >> 1);
  float angle = field(2), image = field(3);
  vec2 arm = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * (corner - 0.5) * size * scales[int(image)];
  gl_Position = vec4(((vec2(field(0), field(1)) + arm) / screen - 0.5) * vec2(2, -2), 0, 1);
  place = vec2((image + corner.x) / ${imageFiles.length}.0, corner.y);
  tint = palette[int(field(4))];
}`;

// A hard-light blend, on premultiplied grey.
const fragmentShader = `#version 300 es
precision mediump float;
uniform sampler2D atlas;
in highp vec2 place;
flat in vec3 tint;
out vec4 colour;

void main() {
  vec4 art = texture(atlas, place, -0.5);
  float light = 2.0 * art.r;
  colour = vec4(tint * min(light, art.a) + (1.0 - tint) * max(light - art.a, 0.0), art.a);
}`;

/** Draws all the movers in one call. */
export class GlPainter implements Painter {
  private program: WebGLProgram | undefined;
  private rows = 0;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly gl: WebGL2RenderingContext,
    private readonly atlas: HTMLCanvasElement,
  ) {
    // A phone takes the context from a page in the background, and gives it back only if asked like this.
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();
      this.program = undefined;
    });
  }

  paint(batch: Batch): void {
    const { gl, canvas } = this;
    if (gl.isContextLost() || (this.program && !batch.changed)) return;
    const program = (this.program ??= this.setUp());
    fitCanvas(canvas);
    gl.viewport(0, 0, canvas.width, canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT);
    if (batch.count === 0) return;
    gl.uniform2f(gl.getUniformLocation(program, "screen"), canvas.clientWidth, canvas.clientHeight);
    gl.uniform1f(gl.getUniformLocation(program, "size"), batch.size);
    this.upload(batch);
    gl.drawArrays(gl.TRIANGLES, 0, batch.count * 6);
  }

  private upload({ data, count }: Batch): void {
    const { gl } = this;
    const width = spritesPerRow * floatsPerSprite;
    if (this.rows !== data.length / width) {
      this.rows = data.length / width;
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.R32F, width, this.rows, 0, gl.RED, gl.FLOAT, null);
    }
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, Math.ceil(count / spritesPerRow), gl.RED, gl.FLOAT, data);
  }

  private setUp(): WebGLProgram {
    const { gl } = this;
    const program = link(gl);
    gl.useProgram(program);
    gl.uniform1fv(gl.getUniformLocation(program, "scales"), imageScales);
    gl.uniform3fv(gl.getUniformLocation(program, "palette"), palette.flat());
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);

    bindTexture(gl, program, "atlas", 0, gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, this.atlas);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
    gl.generateMipmap(gl.TEXTURE_2D);
    bindTexture(gl, program, "sprites", 1, gl.NEAREST, gl.NEAREST);
    this.rows = 0;
    return program;
  }
}

function link(gl: WebGL2RenderingContext): WebGLProgram {
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, vertexShader],
    [gl.FRAGMENT_SHADER, fragmentShader],
  ] as const) {
    const shader = gl.createShader(kind);
    if (!shader) continue;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS) && !gl.isContextLost()) {
    throw new Error(`WebGL refused the shaders: ${gl.getProgramInfoLog(program) ?? ""}`);
  }
  return program;
}

function bindTexture(
  gl: WebGL2RenderingContext,
  program: WebGLProgram,
  name: string,
  unit: number,
  min: number,
  mag: number,
): void {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, min);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, mag);
  gl.uniform1i(gl.getUniformLocation(program, name), unit);
}
