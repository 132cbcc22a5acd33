import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Fits Weka's models for weka.py, all in one JVM.
 *
 * Each line of input is a job, with tabs between: training file, test file, seconds to repeat the
 * fit for, class name, options. Each line of output is the median seconds of the later half of the
 * fits, when the JVM is warm, and then the predictions.
 */
public class WekaRunner {
    public static void main(String[] arguments) throws Exception {
        BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line = jobs.readLine(); line != null; line = jobs.readLine()) {
            String[] job = line.split("\t", -1);
            Instances train = read(job[0]);
            long end = System.nanoTime() + (long) (1e9 * Double.parseDouble(job[2]));
            List<Double> times = new ArrayList<>();
            Classifier model;
            do {
                model = AbstractClassifier.forName(job[3], Utils.splitOptions(job[4]));
                long start = System.nanoTime();
                model.buildClassifier(train);
                times.add((System.nanoTime() - start) / 1e9);
            } while (System.nanoTime() < end);
            List<Double> warm = times.subList(times.size() / 2, times.size());
            Collections.sort(warm);
            StringBuilder answer = new StringBuilder().append(warm.get(warm.size() / 2));
            for (Instance row : read(job[1])) {
                answer.append(' ').append(model.classifyInstance(row));
            }
            System.out.println(answer);
        }
    }

    private static Instances read(String path) throws Exception {
        try (FileReader file = new FileReader(path)) {
            Instances table = new Instances(file);
            table.setClassIndex(table.numAttributes() - 1);
            return table;
        }
    }
}
