import { fitCanvas } from "../shared/dom";
import { imageFiles, imageScales, palette } from "./art";
import { type Batch, type Painter, floatsPerSprite } from "./batch";

/** A corner is x and y in CSS pixels, its place in the atlas, and a colour. */
const attributes = [
  ["corner", 4],
  ["colour", 3],
] as const;
const floatsPerCorner = 7;
const quad = [0, 1, 2, 1, 2, 3];

const vertexShader = `#version 300 es
uniform vec2 screen;
in vec4 corner;
in vec3 colour;
out vec2 place;
flat out vec3 tint;

void main() {
  gl_Position = vec4((corner.xy / screen - 0.5) * vec2(2, -2), 0, 1);
  place = corner.zw;
  tint = colour;
}`;

// A hard-light blend, on premultiplied grey.
const fragmentShader = `#version 300 es
precision mediump float;
uniform sampler2D atlas;
in highp vec2 place;
flat in vec3 tint;
out vec4 pixel;

void main() {
  vec4 art = texture(atlas, place, -0.5);
  float light = 2.0 * art.r;
  pixel = vec4(tint * min(light, art.a) + (1.0 - tint) * max(light - art.a, 0.0), art.a);
}`;

/** Draws all the movers in one call. */
export class GlPainter implements Painter {
  private program: WebGLProgram | undefined;
  private corners = new Float32Array();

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
    this.reserve(batch.count);
    writeCorners(batch, this.corners);
    gl.bufferData(gl.ARRAY_BUFFER, this.corners.subarray(0, batch.count * 4 * floatsPerCorner), gl.STREAM_DRAW);
    gl.drawElements(gl.TRIANGLES, batch.count * quad.length, gl.UNSIGNED_INT, 0);
  }

  private reserve(sprites: number): void {
    if (sprites * 4 * floatsPerCorner <= this.corners.length) return;
    const room = sprites * 2;
    this.corners = new Float32Array(room * 4 * floatsPerCorner);
    const indices = new Uint32Array(room * quad.length).map(
      (_, at) => Math.floor(at / quad.length) * 4 + quad[at % quad.length],
    );
    this.gl.bufferData(this.gl.ELEMENT_ARRAY_BUFFER, indices, this.gl.STATIC_DRAW);
  }

  private setUp(): WebGLProgram {
    const { gl } = this;
    const program = link(gl);
    gl.useProgram(program);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    bindAtlas(gl, this.atlas);
    bindBuffers(gl, program);
    this.corners = new Float32Array();
    return program;
  }
}

function writeCorners({ data, count, size }: Batch, corners: Float32Array): void {
  for (let from = 0, to = 0; from < count * floatsPerSprite; from += floatsPerSprite) {
    const image = data[from + 3];
    const colour = palette[data[from + 4]];
    const cos = Math.cos(data[from + 2]) * size * imageScales[image];
    const sin = Math.sin(data[from + 2]) * size * imageScales[image];
    for (let corner = 0; corner < 4; corner++) {
      const right = corner & 1;
      const down = corner >> 1;
      corners[to++] = data[from] + (right - 0.5) * cos - (down - 0.5) * sin;
      corners[to++] = data[from + 1] + (right - 0.5) * sin + (down - 0.5) * cos;
      corners[to++] = (image + right) / imageFiles.length;
      corners[to++] = down;
      for (let channel = 0; channel < 3; channel++) corners[to++] = colour[channel];
    }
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

function bindAtlas(gl: WebGL2RenderingContext, atlas: HTMLCanvasElement): void {
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_NEAREST);
  gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, atlas);
  gl.generateMipmap(gl.TEXTURE_2D);
}

function bindBuffers(gl: WebGL2RenderingContext, program: WebGLProgram): void {
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  let offset = 0;
  for (const [name, floats] of attributes) {
    const location = gl.getAttribLocation(program, name);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, floats, gl.FLOAT, false, floatsPerCorner * 4, offset * 4);
    offset += floats;
  }
}
