package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.Accounts;
import cortado.system.CStrings;
import cortado.system.FileStatus;
import cortado.system.ProcessStatus;
import cortado.system.RealPath;
import cortado.system.WholeFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

@Patch(replacesInitializer = true)
final class ProcessHandleImpl$InfoPatch {
    @Alias String command;
    @Alias String[] arguments;
    @Alias long startTime;
    @Alias long totalTime;
    @Alias String user;

    @Replace
    private void info0(long process) {
        ProcessStatus status = new ProcessStatus(process);
        startTime = status.startMillis;
        totalTime = status.processorNanos;
        FileStatus folder = FileStatus.of(ProcessStatus.path(process, ""));
        user = folder.error == 0 ? Accounts.USERS.nameOf(folder.user) : null;
        byte[] line = WholeFile.read(ProcessStatus.path(process, "cmdline"));
        List<String> words = new ArrayList<>();
        for (int start = 0, end = 0; line != null && end < line.length; end++) {
            if (line[end] == 0) {
                words.add(CStrings.decode(Arrays.copyOfRange(line, start, end)));
                start = end + 1;
            }
        }
        String first = words.isEmpty() ? null : words.remove(0);
        arguments = words.isEmpty() ? null : words.toArray(new String[words.size()]);
        Address target = Address.onStack(CStrings.PATH_MAX);
        int length = RealPath.readLink(CStrings.encode(ProcessStatus.path(process, "exe")), target);
        command = length > 0 ? CStrings.decode(CStrings.read(target, length)) : first;
    }
}
