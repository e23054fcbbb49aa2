import weka.classifiers.Evaluation;
import weka.classifiers.rules.JRip;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Weka's JRip. Each argument is a folder with train.arff and test.arff. One process keeps the compiler warm. */
public class JRipRunner {
    static Instances read(String path) throws Exception {
        Instances table = DataSource.read(path);
        table.setClassIndex(table.numAttributes() - 1);
        return table;
    }

    public static void main(String[] folders) throws Exception {
        for (String folder : folders) {
            Instances train = read(folder + "/train.arff");
            JRip model = new JRip();
            long start = System.nanoTime();
            model.buildClassifier(train);
            double seconds = (System.nanoTime() - start) / 1e9;
            double conditions = 0;
            for (int at = 0; at < model.getRuleset().size(); at++) {
                conditions += ((weka.classifiers.rules.Rule) model.getRuleset().elementAt(at)).size();
            }
            Evaluation score = new Evaluation(train);
            score.evaluateModel(model, read(folder + "/test.arff"));
            System.out.println(score.pctCorrect() / 100 + " " + conditions + " " + seconds);
        }
    }
}
