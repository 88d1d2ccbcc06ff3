#pragma once

#include <yaml-cpp/yaml.h>

#include "tests/support/process.h"
#include "topology/base/json_object.h"

namespace millrace::test {

// Headless Chromium, driven through ChromeDriver. It can reach nothing but 127.0.0.1.
class Browser {
 public:
  static constexpr const char* kEnter = "\uE007";

  Browser();
  ~Browser();

  void open(const std::string& url) const;
  // The value of a JavaScript expression, as text.
  std::string evaluate(const std::string& expression) const;
  // What a user can see of the first element that the CSS selector finds. Empty if there is none.
  std::string text(const std::string& selector) const;
  // Waits until that has `part`, and fails the test if it never does.
  void expectToShow(const std::string& selector, const std::string& part) const;
  void click(const std::string& selector) const;
  void type(const std::string& selector, const std::string& keys) const;
  // Into whatever has the focus.
  void press(const std::string& keys) const;

 private:
  YAML::Node post(const std::string& path, const JsonObject& body) const;
  std::string find(const std::string& selector) const;

  ScratchFolder profile_;
  int port_ = freePort();
  Process driver_;
  std::string url_;
};

}  // namespace millrace::test
