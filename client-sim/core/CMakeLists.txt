tickflock_library(core
  SOURCES address.cpp binding.cpp channel.cpp client.cpp command_queue.cpp decoder.cpp dialer.cpp held_lines.cpp
          input_clock.cpp input_sampler.cpp interpolator.cpp lobby_request.cpp notice_queue.cpp packet_window.cpp replica.cpp
          server_clock.cpp session.cpp ticket.cpp tracks.cpp
          scene/canvas.cpp scene/director.cpp scene/local_world.cpp scene/playback.cpp scene/predicted_state.cpp
          scene/predictor.cpp scene/scene.cpp scene/scenery.cpp
  PUBLIC tickflock_sim)
