"""The works that the reference and the manual cite, each written once."""

LITERATURE = {
    "agarwal2014": (
        "Agarwal, S. (2014). Surrogate regret bounds for bipartite ranking via strongly proper "
        "losses. *Journal of Machine Learning Research* 15, 1653-1674."
    ),
    "agresti2010": (
        "Agresti, A. (2010). *Analysis of Ordinal Categorical Data*, 2nd edition. Wiley."
    ),
    "alonzo2005": (
        "Alonzo, T. A. and Pepe, M. S. (2005). Assessing accuracy of a continuous screening test "
        "in the presence of verification bias. *Applied Statistics* 54, 173-190."
    ),
    "austin2019": (
        "Austin, P. C. and Steyerberg, E. W. (2019). The Integrated Calibration Index (ICI) and "
        "related metrics for quantifying the calibration of logistic regression models. "
        "*Statistics in Medicine* 38, 4051-4065."
    ),
    "ayer1955": (
        "Ayer, M., Brunk, H. D., Ewing, G. M., Reid, W. T. and Silverman, E. (1955). An empirical "
        "distribution function for sampling with incomplete information. *Annals of Mathematical "
        "Statistics* 26, 641-647."
    ),
    "barnard1999": (
        "Barnard, J. and Rubin, D. B. (1999). Small-sample degrees of freedom with multiple "
        "imputation. *Biometrika* 86, 948-955."
    ),
    "benjamini1995": (
        "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical "
        "and powerful approach to multiple testing. *Journal of the Royal Statistical Society B* "
        "57, 289-300."
    ),
    "binder1983": (
        "Binder, D. A. (1983). On the variances of asymptotically normal estimators from complex "
        "surveys. *International Statistical Review* 51, 279-292."
    ),
    "box1964": (
        "Box, G. E. P. and Cox, D. R. (1964). An analysis of transformations. *Journal of the "
        "Royal Statistical Society B* 26, 211-252."
    ),
    "brant1990": (
        "Brant, R. (1990). Assessing proportionality in the proportional odds model for ordinal "
        "logistic regression. *Biometrics* 46, 1171-1178."
    ),
    "brier1950": (
        "Brier, G. W. (1950). Verification of forecasts expressed in terms of probability. "
        "*Monthly Weather Review* 78, 1-3."
    ),
    "brown2001": (
        "Brown, L. D., Cai, T. T. and DasGupta, A. (2001). Interval estimation for a binomial "
        "proportion. *Statistical Science* 16, 101-133."
    ),
    "clemencon2009": (
        "Clémençon, S. and Vayatis, N. (2009). Tree-based ranking methods. *IEEE Transactions on "
        "Information Theory* 55, 4316-4336."
    ),
    "clemencon2013": (
        "Clémençon, S., Robbiano, S. and Vayatis, N. (2013). Ranking data with ordinal labels: "
        "optimality and pairwise aggregation. *Machine Learning* 91, 67-104."
    ),
    "clemencon2013forests": (
        "Clémençon, S., Depecker, M. and Vayatis, N. (2013). Ranking forests. *Journal of Machine "
        "Learning Research* 14, 39-73."
    ),
    "clopper1934": (
        "Clopper, C. J. and Pearson, E. S. (1934). The use of confidence or fiducial limits "
        "illustrated in the case of the binomial. *Biometrika* 26, 404-413."
    ),
    "cochran1954": (
        "Cochran, W. G. (1954). The combination of estimates from different experiments. "
        "*Biometrics* 10, 101-129."
    ),
    "cohen1968": (
        "Cohen, J. (1968). Weighted kappa: nominal scale agreement with provision for scaled "
        "disagreement or partial credit. *Psychological Bulletin* 70, 213-220."
    ),
    "delong1988": (
        "DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988). Comparing the areas under "
        "two or more correlated receiver operating characteristic curves: a nonparametric "
        "approach. *Biometrics* 44, 837-845."
    ),
    "dodd2003": (
        "Dodd, L. E. and Pepe, M. S. (2003). Partial AUC estimation and regression. *Biometrics* "
        "59, 614-623."
    ),
    "donner2012": (
        "Donner, A. and Zou, G. Y. (2012). Closed-form confidence intervals for functions of the "
        "normal mean and standard deviation. *Statistical Methods in Medical Research* 21, "
        "347-359."
    ),
    "dreiseitl2000": (
        "Dreiseitl, S., Ohno-Machado, L. and Binder, M. (2000). Comparing three-class diagnostic "
        "tests by three-way ROC analysis. *Medical Decision Making* 20, 323-331."
    ),
    "drummond2006": (
        "Drummond, C. and Holte, R. C. (2006). Cost curves: an improved method for visualizing "
        "classifier performance. *Machine Learning* 65, 95-130."
    ),
    "efron1983": (
        "Efron, B. (1983). Estimating the error rate of a prediction rule: improvement on "
        "cross-validation. *Journal of the American Statistical Association* 78, 316-331."
    ),
    "efron1993": (
        "Efron, B. and Tibshirani, R. J. (1993). *An Introduction to the Bootstrap*. Chapman and "
        "Hall."
    ),
    "epstein1969": (
        "Epstein, E. S. (1969). A scoring system for probability forecasts of ranked categories. "
        "*Journal of Applied Meteorology* 8, 985-987."
    ),
    "fleiss1969": (
        "Fleiss, J. L., Cohen, J. and Everitt, B. S. (1969). Large sample standard errors of "
        "kappa and weighted kappa. *Psychological Bulletin* 72, 323-327."
    ),
    "frank2001": (
        "Frank, E. and Hall, M. (2001). A simple approach to ordinal classification. *European "
        "Conference on Machine Learning*, 145-156."
    ),
    "freund2003": (
        "Freund, Y., Iyer, R., Schapire, R. E. and Singer, Y. (2003). An efficient boosting "
        "algorithm for combining preferences. *Journal of Machine Learning Research* 4, 933-969."
    ),
    "gneiting2022": (
        "Gneiting, T. and Walz, E.-M. (2022). Receiver operating characteristic (ROC) movies, "
        "universal ROC (UROC) curves, and coefficient of predictive ability (CPA). *Machine "
        "Learning* 111, 2769-2797."
    ),
    "hand2001": (
        "Hand, D. J. and Till, R. J. (2001). A simple generalisation of the area under the ROC "
        "curve for multiple class classification problems. *Machine Learning* 45, 171-186."
    ),
    "harrell1996": (
        "Harrell, F. E., Lee, K. L. and Mark, D. B. (1996). Multivariable prognostic models: "
        "issues in developing models, evaluating assumptions and adequacy, and measuring and "
        "reducing errors. *Statistics in Medicine* 15, 361-387."
    ),
    "he2008": (
        "He, X. and Frey, E. C. (2008). The meaning and use of the volume under a three-class ROC "
        "surface (VUS). *IEEE Transactions on Medical Imaging* 27, 577-588."
    ),
    "higgins2009": (
        "Higgins, J. P. T., Thompson, S. G. and Spiegelhalter, D. J. (2009). A re-evaluation of "
        "random-effects meta-analysis. *Journal of the Royal Statistical Society A* 172, 137-159."
    ),
    "hillis2007": (
        "Hillis, S. L. (2007). A comparison of denominator degrees of freedom methods for "
        "multiple observer ROC analysis. *Statistics in Medicine* 26, 596-619."
    ),
    "hillis2011": (
        "Hillis, S. L., Obuchowski, N. A. and Berbaum, K. S. (2011). Power estimation for "
        "multireader ROC methods: an updated and unified approach. *Academic Radiology* 18, "
        "129-142."
    ),
    "hoeffding1948": (
        "Hoeffding, W. (1948). A class of statistics with asymptotically normal distribution. "
        "*Annals of Mathematical Statistics* 19, 293-325."
    ),
    "hoeffding1963": (
        "Hoeffding, W. (1963). Probability inequalities for sums of bounded random variables. "
        "*Journal of the American Statistical Association* 58, 13-30."
    ),
    "holm1979": (
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. *Scandinavian "
        "Journal of Statistics* 6, 65-70."
    ),
    "janes2009": (
        "Janes, H. and Pepe, M. S. (2009). Adjusting for covariate effects on classification "
        "accuracy using the covariate-adjusted receiver operating characteristic curve. "
        "*Biometrika* 96, 371-382."
    ),
    "joachims2002": (
        "Joachims, T. (2002). Optimizing search engines using clickthrough data. *ACM Conference "
        "on Knowledge Discovery and Data Mining*, 133-142."
    ),
    "kish1965": ("Kish, L. (1965). *Survey Sampling*. Wiley."),
    "knapp2003": (
        "Knapp, G. and Hartung, J. (2003). Improved tests for a random effects meta-regression "
        "with a single covariate. *Statistics in Medicine* 22, 2693-2710."
    ),
    "korn1998": (
        "Korn, E. L. and Graubard, B. I. (1998). Confidence intervals for proportions with small "
        "expected number of positive counts estimated from survey data. *Survey Methodology* 24, "
        "193-201."
    ),
    "korn1999": ("Korn, E. L. and Graubard, B. I. (1999). *Analysis of Health Surveys*. Wiley."),
    "li1991": (
        "Li, K. H., Raghunathan, T. E. and Rubin, D. B. (1991). Large-sample significance levels "
        "from multiply imputed data using moment-based statistics and an F reference "
        "distribution. *Journal of the American Statistical Association* 86, 1065-1073."
    ),
    "massart1990": (
        "Massart, P. (1990). The tight constant in the Dvoretzky-Kiefer-Wolfowitz inequality. "
        "*Annals of Probability* 18, 1269-1283."
    ),
    "mcclish1989": (
        "McClish, D. K. (1989). Analyzing a portion of the ROC curve. *Medical Decision Making* "
        "9, 190-195."
    ),
    "mccullagh1980": (
        "McCullagh, P. (1980). Regression models for ordinal data. *Journal of the Royal "
        "Statistical Society B* 42, 109-142."
    ),
    "mercaldo2007": (
        "Mercaldo, N. D., Lau, K. F. and Zhou, X. H. (2007). Confidence intervals for predictive "
        "values with an emphasis to case-control studies. *Statistics in Medicine* 26, 2170-2183."
    ),
    "nadeau2003": (
        "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. *Machine "
        "Learning* 52, 239-281."
    ),
    "nagashima2019": (
        "Nagashima, K., Noma, H. and Furukawa, T. A. (2019). Prediction intervals for "
        "random-effects meta-analysis: a confidence distribution approach. *Statistical Methods "
        "in Medical Research* 28, 1689-1702."
    ),
    "nakas2004": (
        "Nakas, C. T. and Yiannoutsos, C. T. (2004). Ordered multiple-class ROC analysis with "
        "continuous measurements. *Statistics in Medicine* 23, 3437-3449."
    ),
    "nakas2010": (
        "Nakas, C. T., Alonzo, T. A. and Yiannoutsos, C. T. (2010). Accuracy and cut-off point "
        "selection in three-class classification problems using a generalization of the Youden "
        "index. *Statistics in Medicine* 29, 2946-2955."
    ),
    "narasimhan2013": (
        "Narasimhan, H. and Agarwal, S. (2013). On the relationship between binary "
        "classification, bipartite ranking, and binary class probability estimation. *Advances in "
        "Neural Information Processing Systems* 26."
    ),
    "noll2019": (
        "Noll, S., Furrer, R., Reiser, B. and Nakas, C. T. (2019). Inference in receiver "
        "operating characteristic surface analysis via a trinormal model-based testing approach. "
        "*Stat* 8, e249."
    ),
    "obuchowski1995": (
        "Obuchowski, N. A. and Rockette, H. E. (1995). Hypothesis testing of diagnostic accuracy "
        "for multiple readers and multiple tests: an ANOVA approach with dependent observations. "
        "*Communications in Statistics: Simulation and Computation* 24, 285-308."
    ),
    "obuchowski1997": (
        "Obuchowski, N. A. (1997). Nonparametric analysis of clustered ROC curve data. "
        "*Biometrics* 53, 567-578."
    ),
    "pahikkala2009": (
        "Pahikkala, T., Tsivtsivadze, E., Airola, A., Järvinen, J. and Boberg, J. (2009). An "
        "efficient algorithm for learning to rank from preference graphs. *Machine Learning* 75, "
        "129-165."
    ),
    "paule1982": (
        "Paule, R. C. and Mandel, J. (1982). Consensus values and weighting factors. *Journal of "
        "Research of the National Bureau of Standards* 87, 377-385."
    ),
    "peterson1990": (
        "Peterson, B. and Harrell, F. E. (1990). Partial proportional odds models for ordinal "
        "response variables. *Applied Statistics* 39, 205-217."
    ),
    "qin2008": (
        "Qin, G. and Hotilovac, L. (2008). Comparison of non-parametric confidence intervals for "
        "the area under the ROC curve of a continuous-scale diagnostic test. *Statistical Methods "
        "in Medical Research* 17, 207-221."
    ),
    "rao1988": (
        "Rao, J. N. K. and Wu, C. F. J. (1988). Resampling inference with complex survey data. "
        "*Journal of the American Statistical Association* 83, 231-241."
    ),
    "rubin1987": ("Rubin, D. B. (1987). *Multiple Imputation for Nonresponse in Surveys*. Wiley."),
    "satterthwaite1946": (
        "Satterthwaite, F. E. (1946). An approximate distribution of estimates of variance "
        "components. *Biometrics Bulletin* 2, 110-114."
    ),
    "schuirmann1987": (
        "Schuirmann, D. J. (1987). A comparison of the two one-sided tests procedure and the "
        "power approach for assessing the equivalence of average bioavailability. *Journal of "
        "Pharmacokinetics and Biopharmaceutics* 15, 657-680."
    ),
    "scurfield1996": (
        "Scurfield, B. K. (1996). Multiple-event forced-choice tasks in the theory of signal "
        "detectability. *Journal of Mathematical Psychology* 40, 253-269."
    ),
    "simel1991": (
        "Simel, D. L., Samsa, G. P. and Matchar, D. B. (1991). Likelihood ratios with confidence: "
        "sample size estimation for diagnostic test studies. *Journal of Clinical Epidemiology* "
        "44, 763-770."
    ),
    "tango1998": (
        "Tango, T. (1998). Equivalence test and confidence interval for the difference in "
        "proportions for the paired-sample design. *Statistics in Medicine* 17, 891-908."
    ),
    "to2022": (
        "To, D.-K., Adimari, G., Chiogna, M. and Risso, D. (2022). Receiver operating "
        "characteristic estimation and threshold selection criteria in three-class classification "
        "problems for clustered data. *Statistical Methods in Medical Research* 31, 1325-1341."
    ),
    "toduc2016": (
        "To Duc, K., Chiogna, M. and Adimari, G. (2016). Bias-corrected methods for estimating "
        "the receiver operating characteristic surface of continuous diagnostic tests. "
        "*Electronic Journal of Statistics* 10, 3063-3113."
    ),
    "vancalster2012": (
        "Van Calster, B., Van Belle, V., Vergouwe, Y., Timmerman, D., Van Huffel, S. and "
        "Steyerberg, E. W. (2012). Extending the c-statistic to nominal polytomous outcomes: the "
        "polytomous discrimination index. *Statistics in Medicine* 31, 2610-2626."
    ),
    "vancalster2016": (
        "Van Calster, B., Nieboer, D., Vergouwe, Y., De Cock, B., Pencina, M. J. and Steyerberg, "
        "E. W. (2016). A calibration hierarchy for risk models was defined: from utopia to "
        "empirical data. *Journal of Clinical Epidemiology* 74, 167-176."
    ),
    "vickers2006": (
        "Vickers, A. J. and Elkin, E. B. (2006). Decision curve analysis: a novel method for "
        "evaluating prediction models. *Medical Decision Making* 26, 565-574."
    ),
    "viechtbauer2007": (
        "Viechtbauer, W. (2007). Confidence intervals for the amount of heterogeneity in "
        "meta-analysis. *Statistics in Medicine* 26, 37-52."
    ),
    "wilson1927": (
        "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical "
        "inference. *Journal of the American Statistical Association* 22, 209-212."
    ),
    "xiong2006": (
        "Xiong, C., van Belle, G., Miller, J. P. and Morris, J. C. (2006). Measuring and "
        "estimating diagnostic accuracy when there are three ordinal diagnostic groups. "
        "*Statistics in Medicine* 25, 1251-1273."
    ),
    "youden1950": ("Youden, W. J. (1950). Index for rating diagnostic tests. *Cancer* 3, 32-35."),
}
