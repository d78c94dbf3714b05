// Runs a server and, once its log says that a player has joined, does what closing its console does:
// Windows calls the process's handlers on a new thread, and kills it when they return or after five
// seconds. No API raises that event. It copies the log, and exits with the server's status.
// usage: close_console "COMMAND LINE"

#include <stdio.h>
#include <string.h>
#include <windows.h>

int main(int argc, char **argv) {
  HANDLE log;
  STARTUPINFOA start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
  SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
  PROCESS_INFORMATION server;
  if (argc != 2 || !CreatePipe(&log, &start.hStdError, &inherited, 1 << 16) ||
      !CreateProcessA(NULL, argv[1], NULL, NULL, TRUE, 0, NULL, NULL, &start, &server))
    return 2;
  CloseHandle(start.hStdError);

  char text[4096];
  DWORD length, status = 2;
  while (ReadFile(log, text, sizeof text - 1, &length, NULL)) {
    text[length] = 0;
    fputs(text, stdout);
    fflush(stdout);
    if (!strstr(text, "joined")) continue;
    void *handlers = GetProcAddress(GetModuleHandleA("kernelbase.dll"), "CtrlRoutine");
    HANDLE thread = CreateRemoteThread(server.hProcess, NULL, 0, handlers, (void *)CTRL_CLOSE_EVENT, 0, NULL);
    // A process that exits ends its threads first, so it is given a moment to finish doing so.
    if (WaitForSingleObject(thread, 5000) == WAIT_OBJECT_0) WaitForSingleObject(server.hProcess, 1000);
    TerminateProcess(server.hProcess, 1);
  }
  WaitForSingleObject(server.hProcess, INFINITE);
  GetExitCodeProcess(server.hProcess, &status);
  return (int)status;
}
