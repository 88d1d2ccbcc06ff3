#include "tools/cli/command_line.h"

int main(int count, char** words) {
  return millrace::runCommandLine(count, words);
}
