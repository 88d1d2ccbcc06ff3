#pragma once

#include "formats/multilang/frames.h"
#include "formats/multilang/program.h"

namespace millrace::multilang {

// Keeps a multilang program running: it shakes hands, logs what the program says, and restarts one
// that dies, hangs or breaks the protocol. One that never gets as far as its first handshake stops
// the topology.
class Session {
 public:
  class Owner {
   public:
    virtual void started() = 0;
    // Any but `log`, `error` and `metrics`. An error ends the program.
    virtual Result<> handle(const Command& command) = 0;
    // Whether silence now would mean that the program hangs.
    virtual bool awaitsAnswer() const = 0;
    // Whether the program has plenty to do before it needs anything more.
    virtual bool hasBacklog() const { return false; }
    // What it had been sent is lost. `finished` means that it exited with status 0; returning
    // false then leaves it stopped.
    virtual bool stopped(const std::string& reason, bool finished) = 0;

   protected:
    ~Owner() = default;
  };

  Session(const Program& program, Context& context, Owner& owner, std::string sources);
  Session(const Session&) = delete;
  ~Session();

  bool isReady() const { return ready_; }
  // Adds one JSON value to what `flush` sends.
  void send(std::string_view json) { (unsent_ += json) += kFrameEnd; }
  void flush();
  // Tells a program that asks where its tuple went. Tasks have no ids here, so the list is empty.
  void answerEmit(const Command& emit);
  // What the program last reported with `error`, if it has not been taken yet.
  std::string takeError() { return std::exchange(lastError_, {}); }

  // Ends the program's input, which tells it to exit. It is killed if it takes too long.
  void close();
  bool isClosing() const { return closing_ && child_; }

 private:
  void start();
  void stop(const std::string& what, bool finished = false);
  void receive(std::string_view data);
  Result<> handleFrame(std::string_view frame);
  void logErrorOutput(std::string_view data);
  void checkSilence();

  const Program& program_;
  Context& context_;
  Owner& owner_;
  std::string sources_;
  std::string pidFolder_;

  std::unique_ptr<ChildProcess> child_;
  FrameReader frames_;
  std::string unsent_;
  std::string errorLine_;
  std::string lastError_;
  bool ready_ = false;
  bool everReady_ = false;
  bool closing_ = false;
  bool waitsForReplies_ = false;
  TimePoint startedAt_;
  // When the program last spoke, or last owed nothing.
  TimePoint heardAt_;
  Duration restartPause_{};
  std::unique_ptr<Timer> restart_;
  std::unique_ptr<Timer> silence_;
};

}  // namespace millrace::multilang
