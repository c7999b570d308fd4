/* Joins the mover game, makes a mover, prints where every mover is, and leaves. */
/* NOLINTBEGIN(modernize-*): this is C. */
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <tickflock.h>

static void check(tickflock_status status) {
  if (status == TICKFLOCK_OK) return;
  fprintf(stderr, "%s\n", tickflock_error());
  _Exit(1);
}

/* What a game does once in each frame. Returns 0 once the session is over. */
static int run_frame(tickflock_client* client) {
  const struct timespec frame = {0, 16000000};
  thrd_sleep(&frame, NULL);
  check(tickflock_update(client, tickflock_now()));
  return tickflock_get_state(client) != TICKFLOCK_STATE_CLOSED;
}

static void right_click(tickflock_client* client, double x, double y) {
  uint32_t types[2];
  tickflock_value values[2] = {{.number = x}, {.number = y}};
  check(tickflock_find_type(client, "RightMouse", &types[0]));
  check(tickflock_find_type(client, "MouseDown", &types[1]));
  check(tickflock_find_field(client, "MouseDown.x", &values[0].field));
  check(tickflock_find_field(client, "MouseDown.y", &values[1].field));
  check(tickflock_send(client, types, 2, values, 2, NULL));
}

static void print_movers(tickflock_client* client) {
  const size_t rows = tickflock_get_replica(client)->rows;
  double* xs = (double*)calloc(rows, sizeof(double));
  uint32_t x = 0;
  check(tickflock_find_field(client, "Position.x", &x));
  check(tickflock_read_numbers(client, x, xs, rows));
  for (size_t row = 0; row < rows; ++row) printf("row %zu: x = %g\n", row, xs[row]);
  free(xs);
}

int main(int argc, char** argv) {
  tickflock_client* client = NULL;
  check(tickflock_connect(argc > 1 ? argv[1] : "udp://127.0.0.1:7777", NULL, &client));
  while (run_frame(client)) {
    const tickflock_stats* stats = tickflock_get_stats(client);
    if (tickflock_get_state(client) != TICKFLOCK_STATE_PLAYING) continue;
    if (stats->commands_sent == 0) {
      right_click(client, 1.5, -2);
    } else if (stats->commands_pending == 0 && tickflock_get_replica(client)->whole) {
      print_movers(client);
      check(tickflock_leave(client));
    }
  }
  puts(tickflock_get_goodbye(client)->text);
  return tickflock_destroy(client);
}
/* NOLINTEND(modernize-*) */
