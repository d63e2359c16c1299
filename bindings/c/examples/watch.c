// Joins a server, and prints where each lash ends, ten times a second.
//
//   watch [ADDRESS [FRAMES]]
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

#include "whipcord.h"

static void check(WhipcordStatus status) {
  if (status == WHIPCORD_STATUS_OK) return;
  fprintf(stderr, "%s\n", whipcord_last_error());
  exit(EXIT_FAILURE);
}

static void print_lashes(const WhipcordFrame *frame) {
  for (size_t index = 0; index < frame->characters.count; index++) {
    const WhipcordCharacter *character = &frame->characters.items[index];
    if (character->held.points.count == 0) continue;
    WhipcordVec3 tip = character->held.points.items[character->held.points.count - 1];
    printf("%s's lash ends at %.4f %.4f %.4f\n", character->nickname.bytes, tip.x, tip.y, tip.z);
  }
}

int main(int argc, char **argv) {
  WhipcordOptions options = {
      .version = WHIPCORD_API_VERSION,
      .address = argc > 1 ? argv[1] : "127.0.0.1",
      .nickname = "watcher",
  };
  long frames_left = argc > 2 ? strtol(argv[2], NULL, 10) : 30;
  uint64_t client;
  check(whipcord_connect(&options, &client));

  bool is_ready = false, is_closed = false;
  while (frames_left > 0 && !is_closed) {
    const WhipcordFrame *frame;
    check(whipcord_update(client, &frame));
    for (size_t index = 0; index < frame->events.count; index++) {
      const WhipcordClientEvent *event = &frame->events.items[index];
      if (event->kind == WHIPCORD_EVENT_KIND_READY) is_ready = true;
      if (event->kind == WHIPCORD_EVENT_KIND_CLOSED) {
        fprintf(stderr, "%s\n", event->text.bytes);
        is_closed = true;
      }
    }
    if (is_ready) {
      print_lashes(frame);
      frames_left--;
    }
    thrd_sleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
  }

  check(whipcord_close(client));
  return is_closed ? EXIT_FAILURE : EXIT_SUCCESS;
}
